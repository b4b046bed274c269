"""The loop, its commits, the gates, the budget's reserve and pruning."""
