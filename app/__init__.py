"""Front doors: the command line, the console and the agent interfaces."""
