"""From boxes to what a crew acts on: flagging, the table of findings and the map."""
