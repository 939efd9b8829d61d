"""The one path for all commentary: timeline, moments, writer, guard, pacing."""
