"""SAM 2.1 (Ravi et al., 2024), which says where all of an object is. It was trained on masks."""
