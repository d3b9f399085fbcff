"""Reading documents: Markdown, rules files, decision records and other formats."""
