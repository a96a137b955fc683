"""What commands and followers record. Each function runs inside an `Index.write()`."""
