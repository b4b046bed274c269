"""From tasks to traces, scorecards and a verdict."""
