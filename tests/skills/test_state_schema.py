import json

import pytest

from wikiskill.skills.state_schema import parse_schema


def test_a_schema_may_not_point_at_a_server(server):
    with pytest.raises(ValueError, match="its own"):
        parse_schema(json.dumps({"type": "object", "$ref": server.url}))
    assert not server.requests
