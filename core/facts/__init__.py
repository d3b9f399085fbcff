"""Line facts."""
