"""Feature blocks for repeated visits, each of which uses only what was known at a forecast's origin."""
