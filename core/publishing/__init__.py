"""Keeping the team's facts in a rules file, and adopting what people change there."""
