// Prints what Trino's JDBC driver sees of the server at the given URL, for test_clients.py to compare.

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

public class JdbcCheck {
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0], "admin", null)) {
      change(connection);
      browse(connection.getMetaData());
    }
  }

  static void change(Connection connection) throws SQLException {
    Statement statement = connection.createStatement();
    statement.execute("CREATE TABLE items (id bigint NOT NULL, name varchar, price decimal(6, 2), added date)");
    statement.execute("COMMENT ON COLUMN items.name IS 'as sold'");
    statement.execute("CREATE VIEW cheap AS SELECT id FROM items WHERE price < 5");

    PreparedStatement insert = connection.prepareStatement("INSERT INTO items VALUES (?, ?, ?, ?)");
    for (int id = 1; id <= 2; id++) {
      insert.setLong(1, id);
      insert.setString(2, "it's " + id);
      insert.setBigDecimal(3, new BigDecimal("4.50"));
      insert.setDate(4, Date.valueOf("2024-02-29"));
      insert.addBatch();
    }
    System.out.println("inserted " + insert.executeBatch().length);
    System.out.println("updated " + statement.executeUpdate("UPDATE items SET price = price * 2 WHERE id = 2"));
    connection.setAutoCommit(false);
    statement.executeUpdate("UPDATE items SET name = 'undone'");
    connection.rollback();
    connection.setAutoCommit(true);

    PreparedStatement select = connection.prepareStatement("SELECT * FROM items WHERE id = ?");
    ResultSetMetaData columns = select.getMetaData();
    System.out.println("described " + columns.getColumnLabel(3) + " " + columns.getColumnTypeName(3));
    System.out.println("parameters " + select.getParameterMetaData().getParameterCount());
    select.setInt(1, 2);
    print("rows", select.executeQuery(), "id", "name", "price", "added");
    try {
      statement.executeQuery("SELECT nothing FROM items");
    } catch (SQLException error) {
      System.out.println("error " + error.getErrorCode());
    }
  }

  static void browse(DatabaseMetaData server) throws SQLException {
    System.out.println("version " + server.getDatabaseMajorVersion() + " user " + server.getUserName());
    print("catalogs", server.getCatalogs(), "TABLE_CAT");
    print("schemas", server.getSchemas("iceberg", "%"), "TABLE_SCHEM");
    print("table types", server.getTableTypes(), "TABLE_TYPE");
    print("tables", server.getTables("iceberg", "default", "%", null), "TABLE_NAME", "TABLE_TYPE");
    print("columns", server.getColumns("iceberg", "default", "items", null), "COLUMN_NAME", "DATA_TYPE", "TYPE_NAME",
        "COLUMN_SIZE", "IS_NULLABLE", "REMARKS");
    print("keys", server.getPrimaryKeys("iceberg", "default", "items"), "COLUMN_NAME");
    print("procedures", server.getProcedures("iceberg", null, null), "PROCEDURE_NAME");
    print("udts", server.getUDTs("iceberg", null, null, null), "TYPE_NAME");
    ResultSet types = server.getTypeInfo();
    while (types.next()) {
      if (types.getString("TYPE_NAME").equals("bigint")) {
        System.out.println("bigint " + types.getInt("DATA_TYPE"));
      }
    }
  }

  static void print(String title, ResultSet result, String... columns) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (String column : columns) {
        row.add(result.getObject(column));
      }
      rows.add(row);
    }
    System.out.println(title + " " + rows);
  }
}
