"""What a visitor has chosen: the scene, its form as a link, and the lessons."""
