"""Letters from the record: HR's templates, requests and their approval, the PDF, and the recipient's check."""
