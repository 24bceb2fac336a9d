"""A small code base, and a plan whose flaw lies in a file that it never names."""

from tests.support.script import blocker, role_of

PATH = "docs/plans/sso.md"
CLAIM = "only the login path needs to know about it"
REBUILD = "user = User(id=old.id, name=form.name, admin=form.admin)"

PLAN = f"""# Bind logins to the provider's subject

`User` in `src/models.py` gets a column `sso_id`, and {CLAIM}.

`find_user` in `src/login.py` looks a person up by it. A new file, `src/binding.py`, sets it once.
"""

FILES = {
    "src/models.py": "class User(Model):\n    id = Integer()\n    name = Text()\n    admin = Boolean()\n",
    "src/login.py": "def find_user(claims):\n    return User.by_name(claims.name)\n",
    "src/admin/edit.py": f'''import db


def edit_user(old, form):
    """Saves what an admin typed."""
    {REBUILD}
    db.save_every_column(user)
''',
    "src/guard.py": "def before_save(row, old):\n    row.keep_unlisted_columns(old)\n",
    "tests/test_edit.py": "def test_edit():\n    assert edit_user(User(id=1), form)\n",
}


def search(pattern, path=""):
    return {"action": "search", "pattern": pattern, "path": path}


def read(path, lines="", pattern=""):
    return {"action": "read", "path": path, "lines": lines, "pattern": pattern}


def proof(quote=REBUILD, path="src/admin/edit.py"):
    return {"path": path, "quote": quote}


def erased(**fields):
    return blocker(CLAIM, **{"title": "An edit erases the binding", "basis": "code", "proof": [proof()], **fields})


def looks(*turns, then=None):
    """A role that asks for each turn's lookups in order, and then gives `then`, or else its usual answer."""

    def answer(request):
        done = request.text.count(f'{{"by": "{role_of(request)}"')
        return {"notes": f"Turn {done + 1}.", "lookups": turns[done]} if done < len(turns) else then

    return answer


def shown(request):
    """What the last turn of lookups gave."""
    return request.blocks[-2]
