"""From a workspace to a production agent."""
