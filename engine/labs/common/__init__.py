"""What the labs share: knobs, snapshots and the choice of data."""
