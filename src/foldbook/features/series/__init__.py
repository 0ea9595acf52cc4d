"""Features and target scales for forecasting a dated series."""
