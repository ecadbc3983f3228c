"""Values and enclosures of formulas."""
