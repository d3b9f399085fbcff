from console.driver import running


async def test_a_sparse_checkout_is_told_so_and_offered_no_new_workspace(project):
    project.write("web/a.js", "")
    project.commit()
    project.git("sparse-checkout", "set", "web")
    async with running(project, poll_seconds=0.01) as console:
        assert "sparse" in console.screen and "Welcome" not in console.screen
        await console.press("U")
        assert "sparse" in console.toasts and "Set up" not in console.screen
        project.git("sparse-checkout", "add", ".aiwg")
        await console.until(lambda: "Nothing waits" in console.screen)
