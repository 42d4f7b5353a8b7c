"""The networks of both papers, as variations of YOLOv8."""
