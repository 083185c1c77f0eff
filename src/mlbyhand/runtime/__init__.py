"""What `lesson` does in a running notebook: checks, hints, experiments, progress, handing in."""
