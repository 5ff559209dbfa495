"""The `made_tools` table."""

from kernovad import events
from kernovad.engine import Run, emit_event
from kernovad.store import Reader, Tx, dump, load
from kernovad.tools.made.recipes import Recipe


def save(tx: Tx, run: Run, recipe: Recipe) -> None:
    change = "updated" if get(tx, run.owner, recipe.name) else "created"
    tx.execute(
        """INSERT INTO made_tools (owner, name, recipe) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET recipe = excluded.recipe""",
        (run.owner, recipe.name, dump(recipe)),
    )
    emit_event(tx, run, f"tool.{change}", recipe)


def get(db: Reader, owner: str, name: str) -> Recipe | None:
    sql = "SELECT recipe FROM made_tools WHERE owner = ? AND name = ?"
    row = db.one(sql, (owner, name))
    return load(row[0], Recipe) if row else None


def of_owner(db: Reader, owner: str) -> list[Recipe]:
    rows = db.all("SELECT recipe FROM made_tools WHERE owner = ? ORDER BY id", (owner,))
    return [load(recipe, Recipe) for (recipe,) in rows]


def remove(tx: Tx, owner: str, name: str) -> bool:
    removed = bool(tx.execute("DELETE FROM made_tools WHERE owner = ? AND name = ?", (owner, name)))
    if removed:
        events.append(tx, "tool.removed", {"name": name}, owner=owner)
    return removed


def all_names(db: Reader) -> list[str]:
    return [name for (name,) in db.all("SELECT DISTINCT name FROM made_tools")]
