"""Publishing from the console."""

from console.driver import running
from publishing.rules_file import edit, listed, publish_four


async def test_the_console_publishes_and_adopts(project):
    published = publish_four(project)
    edit(published, "lintter", "linter")
    async with running(published) as console:
        await console.press("2", "enter", "enter")
        assert "Run the linter" in console.screen
        await console.confirm()
        edit(published, "Tuesdays", "Thursdays")
        await console.press("P")
        await console.confirm()
    assert {"Run the linter before every commit.", "Releases are cut on Thursdays."} < set(listed(published))
