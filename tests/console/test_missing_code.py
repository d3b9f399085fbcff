"""Claims that name code which the checkout lacks."""

from console import sample as said
from console.driver import running

OLD, TRUE = "Totals come from src/tax.py.", "Settings are in src/app.py."


async def test_the_missing_name_is_shown_and_the_claim_is_accepted_only_alone(project):
    project.write("src/app.py", "")
    said.offer(project.root, [(claim, "discovery", 0.5, "human", "workspace") for claim in (OLD, TRUE)], [OLD, TRUE])
    async with running(project) as console:
        await console.press("l")
        assert "missing: src/tax.py" in console.screen
        await console.press("*", "a")
        assert "1 candidate naming code that this checkout lacks" in console.toasts and console.marks == ["accept"]
        await console.press("escape")
        await console.open("Totals")
        assert "This checkout has no src/tax.py" in console.screen
        await console.press("a", "c")
        assert "names src/tax.py, which this checkout lacks" in console.screen
        await console.confirm()
    assert set(project.facts()) == {OLD, TRUE}


async def test_a_stale_fact_is_edited_from_its_finding(project):
    file = project.write("src/tax.py", "")
    project.add(OLD)
    file.unlink()
    async with running(project) as console:
        await console.press("2", "enter", "down", "down", "enter")
        assert "Edit the fact" in console.screen
        await console.press("end", *["backspace"] * len("src/tax.py."), *"Stripe.", "ctrl+s")
        await console.confirm()
        assert console.place != "finding"
    assert list(project.facts()) == ["Totals come from Stripe."]
