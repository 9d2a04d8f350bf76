"""The reads that both APIs share: filters, order, paging, and the public fields."""
