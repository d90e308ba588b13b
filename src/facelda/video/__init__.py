"""Follow faces through a video, pool the evidence of who they are, and log their visits."""
