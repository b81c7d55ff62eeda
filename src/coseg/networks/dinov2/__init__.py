"""DINOv2 with registers (Oquab et al., 2023; Darcet et al., 2023), which says what a patch is."""
