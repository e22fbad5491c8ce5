//! Single data on each route: resolution, values, JSON, the schema store and sort order.

mod cases;
mod compatibility;
mod evolution;
mod json;
mod limits;
mod made_up;
mod resolution;
mod sort;
mod store;
mod values;
