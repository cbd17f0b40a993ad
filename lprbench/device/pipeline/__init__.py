"""From pixels to text and boxes."""
