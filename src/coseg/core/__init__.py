"""The vocabulary that every other part shares: photos, prompts, predictions and errors."""
