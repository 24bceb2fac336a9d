import pytest

from app.config import ConfigError, Role, builtin_roles, check_roles, parse_role, seat, with_team_roles


def test_a_role_needs_only_its_text():
    assert parse_role("legal", b"Check licences.\n\n---\nAll.") == Role(
        name="legal", tier="standard", sits="always", reviewer=True, text="Check licences.\n\n---\nAll."
    )


def test_front_matter_says_when_a_role_sits():
    role = parse_role("legal", "---\r\ntier: Top\r\nsits: Data leaves the EU\r\n---\r\nCheck.".encode("utf-8-sig"))
    assert (role.tier, role.sits, role.text) == ("top", "Data leaves the EU", "Check.")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"---\nteir: top\n---\nx", "legal.md, line 2: unknown key `teir`. Did you mean `tier`?"),
        (b"---\ntier: top\nx", "no closing `---`"),
        (b"---\ntier: top\n---\n", "no text"),
        (b"\xff\xfe", "UTF-8"),
        pytest.param(b"x" * (16 * 1024 + 1), "16 KiB", id="large"),
    ],
)
def test_a_broken_role_is_refused_by_name(data, message):
    with pytest.raises(ConfigError) as error:
        parse_role("legal", data)
    assert message in str(error.value)


def test_a_replacement_inherits_the_front_matter_that_it_leaves_out():
    old = Role(name="qa", tier="top", sits="There is code", text="Old.")
    assert parse_role("qa", b"---\nsits: Always\n---\nNew.", old) == Role(name="qa", tier="top", text="New.")


def test_a_team_adds_and_replaces_roles_for_itself_only():
    roles = with_team_roles({"Legal.md": b"Licences.", "judge.md": b"Be kind.", "README.md": b"Ours", ".keep": b""})
    assert set(roles) - set(builtin_roles()) == {"legal"}
    assert roles["judge"] == builtin_roles()["judge"].model_copy(update={"text": "Be kind."})
    assert builtin_roles()["judge"].text != "Be kind."


def test_too_many_roles_and_unusable_names_are_refused():
    with pytest.raises(ConfigError, match="limit of 20"):
        with_team_roles({f"r{n}.md": b"x" for n in range(21)})
    with pytest.raises(ConfigError, match="cannot name a role"):
        with_team_roles({"my role.md": b"x"})


def test_only_reviewers_can_be_seated():
    roles = {"security": Role(name="security", text="x"), "judge": Role(name="judge", text="x", reviewer=False)}
    check_roles(["security", "-security"], roles)
    with pytest.raises(ConfigError, match="Did you mean `security`"):
        check_roles(["+securty"], roles)
    with pytest.raises(ConfigError, match="no reviewer role `judge`"):
        check_roles(["judge"], roles)


@pytest.mark.parametrize(
    ("specs", "seated"),
    [([], "a b"), (["c"], "c"), (["+c", "-a", "+b"], "b c"), (["c", "+a"], "c a"), (["-a", "-b"], "a b")],
)
def test_plain_names_replace_and_signs_adjust(specs, seated):
    assert seat(["a", "b"], specs) == seated.split()


@pytest.mark.parametrize("name", ["agent", "responder", "judge"])
def test_a_reviewer_with_the_name_of_a_role_that_reviews_nothing_is_not_dropped_in_silence(name):
    with pytest.raises(ConfigError, match="give the file another name"):
        with_team_roles({f"{name}.md": b"---\nsits: alerts and paging\n---\nCheck the runbook."})
    assert with_team_roles({f"{name}.md": b"---\nsits: Always\n---\nBe brief."})[name].text == "Be brief."
