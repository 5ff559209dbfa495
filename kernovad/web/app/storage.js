// What the browser keeps across a reload: drafts, and messages that the daemon does not have yet.
// It is IndexedDB because they hold files.

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("kernova");
    opening.onupgradeneeded = () => opening.result.createObjectStore("unsent");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}

/** Make a request, and resolve once it is committed. @template T @param {(table: IDBObjectStore) => IDBRequest<T>} make @returns {Promise<T>} */
async function transact(make) {
  database ??= open();
  const transaction = (await database).transaction("unsent", "readwrite");
  const request = make(transaction.objectStore("unsent"));
  // Left to itself, it commits only after the page has heard back, and a reload before that would undo it.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string[]} key */
export function load(key) {
  return transact((table) => table.get(key));
}

/** The values whose keys start with a prefix, in the order of their keys. @param {string[]} prefix */
export function loadAll(prefix) {
  return transact((table) => table.getAll(IDBKeyRange.bound(prefix, [...prefix, []])));
}

/** @param {string[]} key @param {unknown} value */
export async function save(key, value) {
  await transact((table) => table.put(value, key));
}

/** @param {string[]} key */
export async function remove(key) {
  await transact((table) => table.delete(key));
}

export async function clear() {
  await transact((table) => table.clear());
}
