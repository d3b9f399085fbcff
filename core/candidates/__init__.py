"""Claims that wait for a person: extraction, grouping, review and promotion."""
