"""Chat models behind LangChain's `BaseChatModel`, with metering, retries and a journal."""
