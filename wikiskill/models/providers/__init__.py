"""One chat model for each way of reaching a model."""
