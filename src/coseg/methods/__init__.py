"""The methods. Each reads as its outline, and none imports another."""
