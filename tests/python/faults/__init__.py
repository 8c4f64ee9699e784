"""Failing disks, power cuts, kills, bad networks and damaged files, each brought upon the real program."""
