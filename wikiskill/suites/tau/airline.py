"""The airline tools, written from the domain's policy and its gold actions."""

import datetime
from typing import Any, Literal

from wikiskill.suites.tau.common import Domain, require

Cabin = Literal["basic_economy", "economy", "business"]
Entries = list[dict[str, Any]]

NOW = "2024-05-15T15:00:00"
INSURANCE = 30
BAG = 50


class Airline(Domain):
    """The tools of tau-bench's airline domain, acting on an in-memory database."""

    def get_reservation_details(self, reservation_id: str) -> Any:
        """Get a reservation."""
        return self._find("reservations", reservation_id)

    def get_flight_status(self, flight_number: str, date: str) -> Any:
        """Get a flight's status on a date, given as YYYY-MM-DD."""
        dates = self._find("flights", flight_number)["dates"]
        return dates.get(date, {}).get("status", "no such flight")

    def list_all_airports(self) -> Any:
        """List the airport codes."""
        return sorted({flight["origin"] for flight in self.database["flights"].values()})

    def search_direct_flight(self, origin: str, destination: str, date: str) -> Any:
        """List direct flights with seats and prices."""
        return [
            flight
            for flight in self._departures(origin, date)
            if flight["destination"] == destination
        ]

    def search_onestop_flight(self, origin: str, destination: str, date: str) -> Any:
        """List pairs of connecting flights."""
        pairs = []
        for first in self._departures(origin, date):
            arrival, _, days = first["scheduled_arrival_time_est"].partition("+")
            day = datetime.date.fromisoformat(date) + datetime.timedelta(days=int(days or 0))
            onward = self.search_direct_flight(first["destination"], destination, day.isoformat())
            pairs += [
                [first, second]
                for second in onward
                if second["scheduled_departure_time_est"] >= arrival
            ]
        return pairs

    def book_reservation(
        self,
        user_id: str,
        origin: str,
        destination: str,
        flight_type: Literal["one_way", "round_trip"],
        cabin: Cabin,
        flights: Entries,
        passengers: Entries,
        payment_methods: Entries,
        total_baggages: int,
        nonfree_baggages: int,
        insurance: Literal["yes", "no"],
    ) -> Any:
        """Book a trip. flights: [{flight_number, date}];
        passengers: [{first_name, last_name, dob}];
        payment_methods: [{payment_id, amount}], adding up to the price."""
        user = self._find("users", user_id)
        people = _passengers(passengers)
        legs = [
            self._leg(flight, cabin, len(people))
            for flight in _fields(flights, "flight_number", "date")
        ]
        fare = sum(leg["price"] for leg in legs)
        if insurance == "yes":
            fare += INSURANCE
        price = fare * len(people) + BAG * nonfree_baggages
        payments = _fields(payment_methods, "payment_id", "amount")
        for payment in payments:
            require(isinstance(payment["amount"], int | float), "an amount must be a number.")
            self._affordable(user_id, payment["payment_id"], payment["amount"])
        require(
            len({p["payment_id"] for p in payments}) == len(payments),
            "a payment method is listed twice.",
        )
        require(
            sum(payment["amount"] for payment in payments) == price,
            f"the payments must add up to {price}.",
        )
        booked = sum(name.startswith("NEW") for name in self.database["reservations"])
        key = f"NEW{booked + 1:03}"
        reservation = self.database["reservations"][key] = {
            "reservation_id": key,
            "user_id": user_id,
            "origin": origin,
            "destination": destination,
            "flight_type": flight_type,
            "cabin": cabin,
            "flights": legs,
            "passengers": people,
            "payment_history": [],
            "created_at": NOW,
            "total_baggages": total_baggages,
            "nonfree_baggages": nonfree_baggages,
            "insurance": insurance,
        }
        for payment in payments:
            self._charge(
                reservation, payment["payment_id"], payment["amount"], takes_certificates=True
            )
        user["reservations"].append(key)
        return reservation

    def cancel_reservation(self, reservation_id: str) -> Any:
        """Cancel a whole reservation and refund it. You must check the policy yourself."""
        reservation = self._find("reservations", reservation_id)
        reservation["payment_history"] += [
            p | {"amount": -p["amount"]} for p in reservation["payment_history"]
        ]
        reservation["status"] = "cancelled"
        return reservation

    def update_reservation_flights(
        self, reservation_id: str, cabin: Cabin, flights: Entries, payment_id: str
    ) -> Any:
        """Set the cabin and all the flights, [{flight_number, date}], unchanged ones too."""
        reservation = self._find("reservations", reservation_id)
        people = len(reservation["passengers"])
        kept = {
            (leg["flight_number"], leg["date"]): leg
            for leg in reservation["flights"]
            if cabin == reservation["cabin"]
        }
        legs = [
            kept.get(tuple(f.values())) or self._leg(f, cabin, people)
            for f in _fields(flights, "flight_number", "date")
        ]
        old_fare = sum(leg["price"] for leg in reservation["flights"])
        new_fare = sum(leg["price"] for leg in legs)
        self._charge(reservation, payment_id, (new_fare - old_fare) * people)
        reservation.update(flights=legs, cabin=cabin)
        return reservation

    def update_reservation_baggages(
        self, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
    ) -> Any:
        """Set a reservation's checked bags, paying for those that are not free."""
        reservation = self._find("reservations", reservation_id)
        self._charge(
            reservation,
            payment_id,
            BAG * max(nonfree_baggages - reservation["nonfree_baggages"], 0),
        )
        reservation.update(total_baggages=total_baggages, nonfree_baggages=nonfree_baggages)
        return reservation

    def update_reservation_passengers(self, reservation_id: str, passengers: Entries) -> Any:
        """Replace the passengers, [{first_name, last_name, dob}], by as many others."""
        reservation = self._find("reservations", reservation_id)
        require(
            len(passengers) == len(reservation["passengers"]),
            "the number of passengers cannot change.",
        )
        reservation["passengers"] = _passengers(passengers)
        return reservation

    def send_certificate(self, user_id: str, amount: int) -> str:
        """Give a customer a travel certificate."""
        methods = self._find("users", user_id)["payment_methods"]
        key = f"certificate_new_{sum('_new_' in name for name in methods) + 1}"
        methods[key] = {"source": "certificate", "amount": amount, "id": key}
        return f"Added {key}."

    def _departures(self, origin: str, date: str) -> Entries:
        departures = []
        for flight in self.database["flights"].values():
            if flight["origin"] != origin:
                continue
            day = flight["dates"].get(date, {})
            if day.get("status") == "available":
                route = {key: value for key, value in flight.items() if key != "dates"}
                departures.append(route | day | {"date": date})
        return departures

    def _leg(self, wanted: dict[str, Any], cabin: str, people: int) -> dict[str, Any]:
        flight = self._find("flights", wanted["flight_number"])
        day = flight["dates"].get(wanted["date"], {})
        require(
            day.get("status") == "available",
            f"{wanted['flight_number']} is not available on {wanted['date']}.",
        )
        require(
            day["available_seats"][cabin] >= people, f"{wanted['flight_number']} has too few seats."
        )
        return {
            "origin": flight["origin"],
            "destination": flight["destination"],
            **wanted,
            "price": day["prices"][cabin],
        }

    def _affordable(self, user_id: str, method_id: str, amount: float) -> Any:
        method = self._method(user_id, method_id)
        require(method.get("amount", amount) >= amount, f"{method_id} holds too little.")
        return method

    def _charge(
        self, reservation: Any, method_id: str, amount: float, takes_certificates: bool = False
    ) -> None:
        method = self._affordable(reservation["user_id"], method_id, amount)
        if method["source"] == "certificate":
            require(takes_certificates, "a certificate cannot pay for a change.")
            del self.database["users"][reservation["user_id"]]["payment_methods"][method_id]
        elif "amount" in method:
            method["amount"] -= amount
        if amount:
            reservation["payment_history"].append({"payment_id": method_id, "amount": amount})


def _fields(entries: Entries, *names: str) -> Entries:
    whole = all(
        isinstance(entry.get(name), str | int | float) for entry in entries for name in names
    )
    require(entries and whole, f"each entry needs {', '.join(names)}.")
    return [{name: entry[name] for name in names} for entry in entries]


def _passengers(entries: Entries) -> Entries:
    return _fields(entries, "first_name", "last_name", "dob")
