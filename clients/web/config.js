// Your Blogwire's scheme and host, such as "https://api.example.org". Leave it empty where that host serves this site.
export const API = "";
