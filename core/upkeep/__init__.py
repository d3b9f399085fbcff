"""Work that spans the owners: status, findings, maintain, purge, undo and history."""
