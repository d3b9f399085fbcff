"""What agents are told without asking: a fact once, when it applies, and otherwise nothing."""
