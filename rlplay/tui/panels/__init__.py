"""Each panel is a function that paints one part of a scene on a canvas."""
