//! Ironic's database: a table for each kind of resource, and one way to change any of them.

use std::collections::BTreeMap;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::NodeEvent;
use pyrite_api_spec::fields::*;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{Node, World};
use crate::Error;
use crate::refusal::Refusable;
use crate::resource::{Id, Record, Resource, Table, timestamp};

/// A kind of resource that a world holds, known by its fields.
pub trait Stored: Field {
    type Row: Resource<Field = Self>;

    fn table(world: &World) -> &Table<Self::Row>;
    fn table_mut(world: &mut World) -> &mut Table<Self::Row>;
    fn insert(world: &mut World, record: Record<Self>) -> Refusable<Id>;

    fn replace(world: &mut World, id: Id, record: Record<Self>) -> Refusable {
        world.overwrite(id, record)
    }

    fn remove(world: &mut World, id: Id) {
        Self::table_mut(world).remove(id);
    }
}

/// A table of plain records of any kind, for a snapshot to fill.
pub trait Loadable {
    fn load(&mut self, fields: Map<String, Value>) -> Result<(), Error>;
}

impl<F: Field> Loadable for Table<Record<F>> {
    fn load(&mut self, fields: Map<String, Value>) -> Result<(), Error> {
        self.admit(fields).map(|record| _ = self.insert(record))
    }
}

/// Declares the tables of plain records. Braces hold the functions that differ from the usual.
macro_rules! tables {
    ($($name:ident: $field:ty $({ $($own:item)* })?,)*) => {
        /// Every table but that of the nodes.
        #[derive(Clone, Default)]
        pub struct Tables {
            $(pub $name: Table<Record<$field>>,)*
        }

        impl Tables {
            pub const PATHS: &[&str] = &[$(<$field>::HABITS.path,)*];

            /// The fields of every record, by the path of its kind.
            pub fn saved(&self) -> BTreeMap<String, Vec<Map<String, Value>>> {
                let rows = [$(self.$name.rows().values().map(|row| row.saved()).collect(),)*];
                Self::PATHS.iter().map(|&path| path.to_owned()).zip(rows).gather()
            }

            pub fn at(&mut self, path: &str) -> Option<&mut dyn Loadable> {
                let tables = [$(&mut self.$name as &mut dyn Loadable,)*];
                tables.into_iter().zip(Self::PATHS).find(|(_, own)| **own == path).map(|it| it.0)
            }
        }

        $(impl Stored for $field {
            type Row = Record<Self>;

            fn table(world: &World) -> &Table<Self::Row> {
                &world.tables.$name
            }

            fn table_mut(world: &mut World) -> &mut Table<Self::Row> {
                &mut world.tables.$name
            }

            tables!(@changes $($($own)*)?);
        })*
    };
    (@changes) => {
        fn insert(world: &mut World, record: Record<Self>) -> Refusable<Id> {
            world.add_record(record)
        }
    };
    (@changes $($own:item)+) => { $($own)+ };
}

tables! {
    allocations: AllocationField {
        fn insert(world: &mut World, record: Record<Self>) -> Refusable<Id> {
            world.add_allocation(record)
        }

        fn remove(world: &mut World, id: Id) {
            world.remove_allocation(id);
        }
    },
    chassis: ChassisField,
    conductors: ConductorField,
    connectors: ConnectorField,
    history: HistoryField,
    inspection_rules: RuleField,
    portgroups: PortgroupField,
    ports: PortField {
        fn insert(world: &mut World, record: Record<Self>) -> Refusable<Id> {
            world.rewire(&[node_of(&record)], |world| world.add_record(record))
        }

        fn replace(world: &mut World, id: Id, record: Record<Self>) -> Refusable {
            let nodes = [node_of(&world.tables.ports[id]), node_of(&record)];
            world.rewire(&nodes, |world| world.overwrite(id, record))
        }

        fn remove(world: &mut World, id: Id) {
            let nodes = [node_of(&world.tables.ports[id])];
            world.rewire(&nodes, |world| world.tables.ports.remove(id));
        }
    },
    runbooks: RunbookField,
    targets: TargetField,
    templates: TemplateField,
}

fn node_of(port: &Record<PortField>) -> String {
    port.text(PortField::NodeUuid).unwrap_or_default().to_owned()
}

impl Stored for NodeField {
    type Row = Node;

    fn table(world: &World) -> &Table<Node> {
        &world.nodes
    }

    fn table_mut(world: &mut World) -> &mut Table<Node> {
        &mut world.nodes
    }

    fn insert(world: &mut World, record: Record<Self>) -> Refusable<Id> {
        world.add_node(record)
    }

    fn replace(world: &mut World, id: Id, record: Record<Self>) -> Refusable {
        world.update_node(id, record)
    }

    fn remove(world: &mut World, id: Id) {
        world.remove_node(id, NodeEvent::Deleted);
    }
}

impl World {
    /// Gives a new record its time of creation and, unless it has one, its UUID.
    pub(super) fn stamp<F: Stored>(&mut self, record: &mut Record<F>) -> Refusable {
        F::table(self).check_unique(record, None)?;
        // A client may already have chosen the UUID that the seed comes up with.
        while record[F::KEY].is_null() || F::table(self).find(F::KEY, record.uuid()).is_some() {
            let mut text = Uuid::encode_buffer();
            record.set(F::KEY, &*self.uuids.uuid().hyphenated().encode_lower(&mut text));
        }
        record.set(F::CREATED_AT, timestamp(self.now()));
        Ok(())
    }

    pub(super) fn add_record<F>(&mut self, mut record: Record<F>) -> Refusable<Id>
    where
        F: Stored<Row = Record<F>>,
    {
        self.stamp(&mut record)?;
        Ok(F::table_mut(self).insert(record))
    }

    pub(super) fn overwrite<F: Stored>(&mut self, id: Id, mut record: Record<F>) -> Refusable {
        F::table(self).check_unique(&record, Some(id))?;
        if record != *F::table(self)[id].record() {
            record.touch(self.now());
            F::table_mut(self).update(id, |stored| *stored = record);
        }
        Ok(())
    }
}
