"""Pages, plots and terminal output."""
