import pytest

from kernova_client.errors import Forbidden
from kernova_client.protocol import approvals, runs
from kernovad.auth import ADMIN, Identity, authorize

USER = Identity("user", "a")


def test_a_user_is_confined_to_its_owner():
    assert authorize(USER, runs.LIST, None) == "a"
    with pytest.raises(Forbidden, match="only as the owner `a`"):
        authorize(USER, runs.LIST, "b")


def test_a_user_cannot_decide_approvals():
    with pytest.raises(Forbidden, match="needs the role `admin`"):
        authorize(USER, approvals.DECIDE, None)


def test_an_admin_sees_every_owner_unless_it_names_one():
    assert [authorize(ADMIN, runs.LIST, owner) for owner in (None, "b")] == [None, "b"]
