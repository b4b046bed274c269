"""Text and asyncio helpers that know nothing about skills."""
