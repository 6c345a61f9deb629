"""Makes every reader give the reference's ids, text, roles and length."""
