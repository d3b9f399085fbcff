"""Add-on manifests and provider set-up."""
