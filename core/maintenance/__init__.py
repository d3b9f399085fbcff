"""Setting a workspace up, and keeping it in health: `use`, `status`, `maintain` and `repair`."""
