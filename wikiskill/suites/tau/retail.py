"""The retail tools, written from the domain's policy and its gold actions."""

from collections import Counter
from typing import Any

from wikiskill.suites.tau.common import Domain, require


class Retail(Domain):
    """The tools of tau-bench's retail domain, acting on an in-memory database."""

    def find_user_id_by_email(self, email: str) -> str:
        """Identify a customer by email address."""
        return self._user_where(lambda user: user["email"].lower() == email.lower())

    def find_user_id_by_name_zip(self, first_name: str, last_name: str, zip: str) -> str:
        """Identify a customer by name and zip code."""

        def matches(user: Any) -> bool:
            return bool(
                user["name"]["first_name"].lower() == first_name.lower()
                and user["name"]["last_name"].lower() == last_name.lower()
                and user["address"]["zip"] == zip
            )

        return self._user_where(matches)

    def get_order_details(self, order_id: str) -> Any:
        """Get an order. Its id starts with #."""
        return self._find("orders", order_id)

    def get_product_details(self, product_id: str) -> Any:
        """Get a product with all its variants, which are items."""
        return self._find("products", product_id)

    def get_item_details(self, item_id: str) -> Any:
        """Get one variant of a product."""
        found = [
            p["variants"][item_id]
            for p in self.database["products"].values()
            if item_id in p["variants"]
        ]
        require(found, f"there is no item {item_id}.")
        return found[0]

    def list_all_product_types(self) -> Any:
        """List each product's name and id."""
        return {product["name"]: key for key, product in self.database["products"].items()}

    def cancel_pending_order(self, order_id: str, reason: str) -> Any:
        """Cancel a pending order. The reason is 'no longer needed' or 'ordered by mistake'."""
        order = self._order(order_id, "pending")
        require(reason in ("no longer needed", "ordered by mistake"), "that reason is not allowed.")
        for entry in list(order["payment_history"]):
            sign = -1 if entry["transaction_type"] == "payment" else 1
            self._charge(order, entry["payment_method_id"], sign * entry["amount"])
        order.update(status="cancelled", cancel_reason=reason)
        return order

    def modify_pending_order_address(
        self,
        order_id: str,
        address1: str,
        address2: str,
        city: str,
        state: str,
        country: str,
        zip: str,
    ) -> Any:
        """Change where a pending order is sent."""
        order = self._order(order_id, "pending", "pending (item modified)")
        order["address"] = _address(address1, address2, city, state, country, zip)
        return order

    def modify_user_address(
        self,
        user_id: str,
        address1: str,
        address2: str,
        city: str,
        state: str,
        country: str,
        zip: str,
    ) -> Any:
        """Change a customer's default address."""
        user = self._find("users", user_id)
        user["address"] = _address(address1, address2, city, state, country, zip)
        return user

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> Any:
        """Pay for a pending order by another method, and refund the first."""
        order = self._order(order_id, "pending", "pending (item modified)")
        require(len(order["payment_history"]) == 1, "the order has more than one payment.")
        paid = order["payment_history"][0]
        require(paid["payment_method_id"] != payment_method_id, "that is the present method.")
        self._charge(order, payment_method_id, paid["amount"])
        self._charge(order, paid["payment_method_id"], -paid["amount"])
        return order

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Any:
        """Swap items of a pending order for other variants, pair by pair. Possible only once."""
        order = self._order(order_id, "pending")
        swaps, difference = self._swaps(order, item_ids, new_item_ids)
        require(
            all(old["item_id"] != new["item_id"] for old, new in swaps),
            "a new item is the same as the old one.",
        )
        self._charge(order, payment_method_id, difference)
        for old, new in swaps:
            old.update(item_id=new["item_id"], price=new["price"], options=new["options"])
        order["status"] = "pending (item modified)"
        return order

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Any:
        """Exchange items of a delivered order for other variants, pair by pair. Once only."""
        order = self._order(order_id, "delivered")
        _, difference = self._swaps(order, item_ids, new_item_ids)
        self._affordable(order, payment_method_id, difference)
        order.update(
            status="exchange requested",
            exchange_items=sorted(item_ids),
            exchange_new_items=sorted(new_item_ids),
            exchange_payment_method_id=payment_method_id,
            exchange_price_difference=difference,
        )
        return order

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> Any:
        """Return items of a delivered order, refunding the original method or a gift card."""
        order = self._order(order_id, "delivered")
        is_gift_card = self._method(order["user_id"], payment_method_id)["source"] == "gift_card"
        is_original = payment_method_id == order["payment_history"][0]["payment_method_id"]
        require(is_gift_card or is_original, "a refund goes to the original method or a gift card.")
        _check_items(order, item_ids)
        order.update(
            status="return requested",
            return_items=sorted(item_ids),
            return_payment_method_id=payment_method_id,
        )
        return order

    def _user_where(self, matches: Any) -> str:
        found: list[str] = [key for key, user in self.database["users"].items() if matches(user)]
        require(found, "no customer matches.")
        return found[0]

    def _order(self, order_id: str, *statuses: str) -> Any:
        order = self._find("orders", order_id)
        require(order["status"] in statuses, f"the order is {order['status']}, not {statuses[0]}.")
        return order

    def _swaps(
        self, order: Any, item_ids: list[str], new_item_ids: list[str]
    ) -> tuple[list[Any], float]:
        _check_items(order, item_ids)
        require(len(item_ids) == len(new_item_ids), "the two lists differ in length.")
        left = list(order["items"])
        swaps = []
        for old_id, new_id in zip(item_ids, new_item_ids, strict=True):
            old = left.pop([item["item_id"] for item in left].index(old_id))
            new = self._find("products", old["product_id"])["variants"].get(new_id)
            require(
                new and new["available"], f"{new_id} is not an available variant of {old['name']}."
            )
            swaps.append((old, new))
        return swaps, round(sum(new["price"] - old["price"] for old, new in swaps), 2)

    def _affordable(self, order: Any, method_id: str, amount: float) -> Any:
        method = self._method(order["user_id"], method_id)
        require(method.get("balance", amount) >= amount, "the gift card's balance is too low.")
        return method

    def _charge(self, order: Any, method_id: str, amount: float) -> None:
        """A negative amount is a refund."""
        method = self._affordable(order, method_id, amount)
        if "balance" in method:
            method["balance"] = round(method["balance"] - amount, 2)
        kind = "payment" if amount > 0 else "refund"
        order["payment_history"].append(
            {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method_id}
        )


def _check_items(order: Any, item_ids: list[str]) -> None:
    missing = Counter(item_ids) - Counter(item["item_id"] for item in order["items"])
    require(not missing, f"the order does not hold {', '.join(missing)} that many times.")


def _address(*values: str) -> dict[str, str]:
    return dict(
        zip(("address1", "address2", "city", "state", "country", "zip"), values, strict=True)
    )
