const defaultQuery = `# The pink button runs this.
# The book lists every field.
{
  posts(first: 5) {
    edges {
      node {
        title
        url
        blog {
          name
        }
      }
    }
  }
}
`;

const fetcher = GraphiQL.createFetcher({ url: location.pathname, enableIncrementalDelivery: false });
ReactDOM.createRoot(document.getElementById("explorer")).render(
  React.createElement(GraphiQL, { fetcher, defaultQuery }),
);
