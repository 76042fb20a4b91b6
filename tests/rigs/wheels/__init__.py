"""The rig for the releases that ship as Python wheels: 0.1.2 and later."""
