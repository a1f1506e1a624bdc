"""The search through paths of overlapping cues, which learn and build share."""
