"""The data types and the pure logic over them. Nothing here does I/O."""
