"""The toolkit, the shared drawing, and then one module or package for each lesson."""
