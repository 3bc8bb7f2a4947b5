"""What is kept on disk only to save time. It is checked when it is read, and made again if it is damaged."""
